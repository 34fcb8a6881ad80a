//! A viewer on an X server of its own, with a mouse, a keyboard and a camera on it.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use umbra2d::Image;
use umbra2d::glam::{UVec2, uvec2};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    self, AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, ImageFormat, MapState, PropMode,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::cli::Folder;
use crate::support::{Tolerance, assert_same, keep_failure, test_name};

pub(super) const SIZE: UVec2 = uvec2(800, 500);
/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// Ends with the test.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(super) struct Desktop {
    viewer: Process,
    x: RustConnection,
    _server: Process,
    display: String,
    window: u32,
    pub folder: Folder,
}

impl Desktop {
    /// Opens `scene` as `scene.toml`.
    pub(super) fn with(scene: &str) -> Self {
        Self::open(Folder::with(scene), "scene.toml --size 800x500", &[])
    }

    pub(super) fn open(folder: Folder, words: &str, environment: &[(&str, &str)]) -> Self {
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-screen", "0", "1000x700x24", "-nolisten", "tcp", "-noreset", "-r"]);
        let mut server = Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb runs"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("Xvfb starts").unwrap();
        let display = format!(":{number}");
        let (x, _) = RustConnection::connect(Some(&display)).unwrap();

        let mut command = folder.command(words);
        command.env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "1").envs(environment.iter().copied());
        let viewer = Process(command.stderr(File::create(folder.path("log")).unwrap()).spawn().unwrap());
        let window = x.setup().roots[0].root;
        let mut desktop = Self { viewer, x, _server: server, display, window, folder };
        desktop.xdotool("mousemove 999 699");
        // It gets this title with its first frame.
        let find = || {
            let windows = desktop.x.query_tree(window).unwrap().reply().unwrap().children;
            windows.into_iter().find(|&window| desktop.title_of(window).ends_with(" - umbra2d"))
        };
        desktop.wait("the window", || find().is_some());
        desktop.window = find().unwrap();
        desktop.xdotool("windowfocus --sync WINDOW");
        desktop
    }

    /// `WINDOW` stands for the viewer's.
    pub(super) fn xdotool(&self, words: &str) {
        let words = words.replace("WINDOW", &self.window.to_string());
        let status = Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).status();
        assert!(status.expect("xdotool runs").success(), "xdotool {words}");
    }

    /// Sends the viewer a signal, such as `TERM`.
    pub(super) fn send_signal(&self, name: &str) {
        let script = format!("kill -s {name} {}", self.viewer.0.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    pub(super) fn keys(&self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
    }

    /// The window as it is on the screen.
    pub(super) fn screenshot(&self) -> Image {
        let told = || self.folder.read("log");
        let geometry = self.x.get_geometry(self.window).unwrap().reply().unwrap_or_else(|_| panic!("gone: {}", told()));
        let (root, width, height) = (geometry.root, geometry.width, geometry.height);
        let image = self.x.get_image(ImageFormat::Z_PIXMAP, root, 0, 0, width, height, !0).unwrap().reply().unwrap();
        let pixels: Vec<_> = image.data.chunks(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0], 255]).collect();
        Image::new(uvec2(width.into(), height.into()), pixels).unwrap()
    }

    /// What `umbra2d render` draws at the window's first size.
    pub(super) fn render(&self, words: &str) -> Image {
        self.folder.render(&format!("{words} --size {}x{}", SIZE.x, SIZE.y))
    }

    #[track_caller]
    pub(super) fn wait(&self, what: &str, is_done: impl FnMut() -> bool) {
        if !eventually(is_done) {
            let seen = self.screenshot();
            panic!(
                "no sign of {what}; see {:?}\n{}",
                keep_failure(&test_name(), &seen, &seen),
                self.folder.read("log")
            );
        }
    }

    #[track_caller]
    pub(super) fn wait_for_picture(&self, what: &str, expected: &Image) {
        if !eventually(|| Tolerance::ROUNDING.check(expected, &self.screenshot()).is_ok()) {
            assert_same(expected, &self.screenshot(), Tolerance::ROUNDING, what);
        }
    }

    /// Waits until the red of a pixel passes a test.
    #[track_caller]
    pub(super) fn wait_for_red(&self, what: &str, [x, y]: [u32; 2], is_right: impl Fn(u8) -> bool) {
        self.wait(what, || is_right(self.screenshot().pixel(uvec2(x, y))[0]));
    }

    #[track_caller]
    pub(super) fn wait_for_title(&self, name: &str) {
        self.wait(&format!("the title {name:?}"), || self.title_of(self.window) == format!("{name} - umbra2d"));
    }

    /// Waits until the viewer has written `text` to standard error this many times.
    #[track_caller]
    pub(super) fn wait_for_log(&self, text: &str, times: usize) {
        self.wait(text, || self.folder.read("log").matches(text).count() >= times);
    }

    #[track_caller]
    pub(super) fn wait_for_exit(&mut self) {
        let has_ended = eventually(|| self.viewer.0.try_wait().unwrap().is_some());
        assert!(has_ended && self.viewer.0.wait().unwrap().success(), "{}", self.folder.read("log"));
    }

    /// Hides the window as minimising does, and shows it again.
    pub(super) fn hide_and_show(&self) {
        self.xdotool("windowunmap --sync WINDOW");
        let state = self.x.get_window_attributes(self.window).unwrap().reply().unwrap().map_state;
        assert_eq!(state, MapState::UNMAPPED);
        self.xdotool("windowmap --sync WINDOW windowfocus --sync WINDOW");
    }

    /// What a window manager sends for the close button.
    pub(super) fn press_close(&self) {
        self.send("WM_PROTOCOLS", [self.atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
    }

    /// Plays a file manager's part in the XDND protocol.
    pub(super) fn drop_file(&self, path: &Path) {
        let (x, source, uris) = (&self.x, self.x.generate_id().unwrap(), self.atom("text/uri-list"));
        let (root, class) = (x.setup().roots[0].root, xproto::WindowClass::INPUT_ONLY);
        x.create_window(0, source, root, 0, 0, 1, 1, 0, class, 0, &Default::default()).unwrap();
        x.set_selection_owner(source, self.atom("XdndSelection"), x11rb::CURRENT_TIME).unwrap();
        self.send("XdndEnter", [source, 5 << 24, uris, 0, 0]);
        self.send("XdndPosition", [source, 0, (100 << 16) | 100, x11rb::CURRENT_TIME, self.atom("XdndActionCopy")]);
        self.wait("a request for the dropped path", || {
            let Some(Event::SelectionRequest(request)) = x.poll_for_event().unwrap() else { return false };
            let xproto::SelectionRequestEvent { time, requestor, selection, target, property, .. } = request;
            let uri = format!("file://{}\r\n", path.display());
            x.change_property8(PropMode::REPLACE, requestor, property, uris, uri.as_bytes()).unwrap();
            let response_type = xproto::SELECTION_NOTIFY_EVENT;
            let answer = xproto::SelectionNotifyEvent {
                response_type,
                sequence: 0,
                time,
                requestor,
                selection,
                target,
                property,
            };
            x.send_event(false, requestor, EventMask::NO_EVENT, answer).unwrap();
            true
        });
        self.send("XdndDrop", [source, 0, x11rb::CURRENT_TIME, 0, 0]);
    }

    fn send(&self, kind: &str, data: [u32; 5]) {
        let message = ClientMessageEvent::new(32, self.window, self.atom(kind), data);
        self.x.send_event(false, self.window, EventMask::NO_EVENT, message).unwrap().check().unwrap();
    }

    fn atom(&self, name: &str) -> u32 {
        self.x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    fn title_of(&self, window: u32) -> String {
        let title = self.x.get_property(false, window, AtomEnum::WM_NAME, AtomEnum::ANY, 0, 256).unwrap().reply();
        title.map(|title| String::from_utf8_lossy(&title.value).into_owned()).unwrap_or_default()
    }
}

fn eventually(mut is_done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !is_done() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    true
}
