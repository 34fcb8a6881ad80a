//! What differs between a desktop and a browser.

use egui::os::OperatingSystem;
use umbra2d::glam::UVec2;
use winit::event_loop::EventLoop;
use winit::window::WindowAttributes;

use super::App;
use crate::viewer::Viewer;

/// Whether there are files to write and a process to end.
pub(crate) const IS_DESKTOP: bool = cfg!(not(target_family = "wasm"));

#[cfg(not(target_family = "wasm"))]
pub(crate) fn run(viewer: Viewer, size: UVec2) -> anyhow::Result<()> {
    let no_window = |cause: &str| {
        anyhow::anyhow!(
            "cannot open a window. With no display, `umbra2d render -o out.png` draws to a file. On a Debian or \
             Ubuntu desktop, `apt-get install libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1` ({cause})"
        )
    };
    // winit panics where the keyboard library is missing.
    let event_loop = std::panic::catch_unwind(|| EventLoop::with_user_event().build())
        .map_err(|_| no_window("a window library is missing"))?
        // winit puts a place in its own source before the cause.
        .map_err(|error| no_window(error.to_string().splitn(2, ": ").last().unwrap_or_default()))?;
    let attributes = WindowAttributes::default().with_inner_size(winit::dpi::LogicalSize::new(size.x, size.y));
    let mut app = App::new(viewer, attributes, event_loop.create_proxy());
    let proxy = event_loop.create_proxy();
    ctrlc::set_handler(move || {
        // This fails only if the event loop has ended.
        let _ = proxy.send_event(super::UserEvent::Terminate);
    })?;
    event_loop.run_app(&mut app)?;
    app.failure.map_or(Ok(()), Err)
}

/// The page's style sheet sizes the canvas.
#[cfg(target_family = "wasm")]
pub(crate) fn run(viewer: Viewer, _size: UVec2) -> anyhow::Result<()> {
    use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};

    let event_loop = EventLoop::with_user_event().build()?;
    let app = App::new(viewer, WindowAttributes::default().with_append(true), event_loop.create_proxy());
    event_loop.spawn_app(app);
    Ok(())
}

/// The operating system, from which egui decides whether shortcuts use Cmd or Ctrl.
pub(super) fn detect_os() -> OperatingSystem {
    #[cfg(target_family = "wasm")]
    if let Some(user_agent) = web_sys::window().and_then(|window| window.navigator().user_agent().ok()) {
        return OperatingSystem::from_user_agent(&user_agent);
    }
    OperatingSystem::from_target_os()
}

/// Runs `task` to its end: at once on a desktop, and later in a browser, which cannot wait.
pub(super) fn spawn(task: impl Future<Output = ()> + 'static) {
    #[cfg(not(target_family = "wasm"))]
    pollster::block_on(task);
    #[cfg(target_family = "wasm")]
    wasm_bindgen_futures::spawn_local(task);
}
