//! A stand-in for `libvulkan.so.1` that passes calls on, until a file called `FAULT` appears.
//!
//! It is no module of the suite: a test builds it alone. `FAULT` is `surface`, `swapchain`, `device` or
//! `submit`, and `LOADER` is the path of the real library.

use std::ffi::{CStr, CString, c_char, c_int};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

const ERROR_DEVICE_LOST: i32 = -4;
const ERROR_SURFACE_LOST: i32 = -1_000_000_000;
const ERROR_OUT_OF_DATE: i32 = -1_000_001_004;

type Lookup = unsafe extern "C" fn(usize, *const c_char) -> usize;
/// Every call that can fail here takes up to six integers or pointers.
type Call = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize) -> i32;

/// The calls that are watched, each with its stand-in.
const CALLS: [(&CStr, Call); 6] = [
    (c"vkCreateDevice", call::<0>),
    (c"vkAcquireNextImageKHR", call::<1>),
    (c"vkCreateSwapchainKHR", call::<2>),
    (c"vkGetSemaphoreCounterValue", call::<3>),
    (c"vkWaitSemaphores", call::<4>),
    (c"vkQueueSubmit", call::<5>),
];

static REAL_CALLS: [AtomicUsize; CALLS.len()] = [const { AtomicUsize::new(0) }; CALLS.len()];
static REAL_DEVICE_LOOKUP: AtomicUsize = AtomicUsize::new(0);
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> usize;
    fn dlsym(library: usize, name: *const c_char) -> Lookup;
}

unsafe extern "C" fn call<const INDEX: usize>(a: usize, b: usize, c: usize, d: usize, e: usize, f: usize) -> i32 {
    let (fault, name) = (std::env::var("FAULT").unwrap(), CALLS[INDEX].0.to_str().unwrap());
    // A new device puts things right.
    HAS_FAILED.fetch_and(name != "vkCreateDevice", SeqCst);
    // That fault loses the device while the window's texture is held.
    let is_due = fault != "submit" || name == "vkQueueSubmit";
    HAS_FAILED.fetch_or(is_due && std::fs::remove_file(&fault).is_ok(), SeqCst);
    match (HAS_FAILED.load(SeqCst).then_some(&*fault), name) {
        (Some("device" | "submit"), _) => ERROR_DEVICE_LOST,
        (Some("swapchain"), "vkAcquireNextImageKHR") => ERROR_OUT_OF_DATE,
        (Some(_), "vkAcquireNextImageKHR" | "vkCreateSwapchainKHR") => ERROR_SURFACE_LOST,
        _ => unsafe { std::mem::transmute::<usize, Call>(REAL_CALLS[INDEX].load(SeqCst))(a, b, c, d, e, f) },
    }
}

fn stand_in(name: &CStr, real: usize) -> usize {
    let (kept, own) = match CALLS.iter().position(|(watched, _)| *watched == name) {
        _ if real == 0 => return real,
        Some(index) => (&REAL_CALLS[index], CALLS[index].1 as usize),
        None if name == c"vkGetDeviceProcAddr" => (&REAL_DEVICE_LOOKUP, device_lookup as Lookup as usize),
        None => return real,
    };
    kept.store(real, SeqCst);
    own
}

unsafe extern "C" fn device_lookup(device: usize, name: *const c_char) -> usize {
    unsafe {
        let real = std::mem::transmute::<usize, Lookup>(REAL_DEVICE_LOOKUP.load(SeqCst));
        stand_in(CStr::from_ptr(name), real(device, name))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vkGetInstanceProcAddr(instance: usize, name: *const c_char) -> usize {
    const NOW_AND_DEEP: c_int = 2 | 8;
    static REAL: LazyLock<Lookup> = LazyLock::new(|| {
        let path = CString::new(std::env::var("LOADER").unwrap()).unwrap();
        unsafe { dlsym(dlopen(path.as_ptr(), NOW_AND_DEEP), c"vkGetInstanceProcAddr".as_ptr()) }
    });
    unsafe { stand_in(CStr::from_ptr(name), REAL(instance, name)) }
}
