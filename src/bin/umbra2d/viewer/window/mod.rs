//! The window's life: its events, when it is drawn, and a new device after a lost one.

mod graphics;
mod painter;
mod platform;

use std::sync::Arc;
use std::time::Duration;

use egui::ViewportId;
use web_time::Instant;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::window::{Window, WindowAttributes, WindowId};

use super::actions::Action;
use super::{Origin, Viewer, overlay};
use crate::terminal;
use graphics::{Graphics, Missed};
pub(super) use platform::{IS_DESKTOP, run};

/// How long to wait before trying again to draw a hidden window, or to open a device.
const RETRY: Duration = Duration::from_millis(250);

enum UserEvent {
    /// The result of [`App::open_graphics`].
    GraphicsOpened(Box<anyhow::Result<Graphics>>),
    /// The process has received SIGINT, SIGTERM or SIGHUP, or a console control event on Windows.
    #[cfg(not(target_family = "wasm"))]
    Terminate,
}

struct App {
    viewer: Viewer,
    attributes: WindowAttributes,
    proxy: EventLoopProxy<UserEvent>,
    graphics: Option<Graphics>,
    shell: Option<Shell>,
    is_opening: bool,
    has_drawn: bool,
    /// Why the event loop ended, if not by the user's wish.
    failure: Option<anyhow::Error>,
}

struct Shell {
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
}

impl App {
    fn new(viewer: Viewer, attributes: WindowAttributes, proxy: EventLoopProxy<UserEvent>) -> Self {
        let attributes = attributes.with_title("umbra2d");
        Self {
            viewer,
            attributes,
            proxy,
            graphics: None,
            shell: None,
            is_opening: false,
            has_drawn: false,
            failure: None,
        }
    }

    /// Starts afresh with all that lives on a device. The viewer holds none of that.
    fn open_graphics(&mut self, event_loop: &ActiveEventLoop, window: Arc<Window>) {
        // A window can have only one surface at a time.
        self.graphics = None;
        // egui hands over its font texture only once, so a new device needs a new context.
        let context = egui::Context::default();
        context.set_os(platform::detect_os());
        overlay::set_style(&context);
        let scale = window.scale_factor() as f32;
        let input = egui_winit::State::new(context, ViewportId::ROOT, &window, Some(scale), None, None);
        self.shell = Some(Shell { input, window: Arc::clone(&window), title: String::new() });
        self.is_opening = true;
        let (proxy, display) = (self.proxy.clone(), event_loop.owned_display_handle());
        platform::spawn(async move {
            // This fails only if the event loop has ended.
            let _ = proxy.send_event(UserEvent::GraphicsOpened(Box::new(Graphics::open(display, window).await)));
        });
    }

    /// Draws a frame, and returns how soon the next is due.
    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> Duration {
        let Some(Shell { input, window, title }) = self.shell.as_mut().filter(|_| !self.is_opening) else {
            return RETRY;
        };
        let drawn = self.graphics.as_mut().map_or(Err(Missed::Lost), |it| it.draw(window, input, &mut self.viewer));
        if *title != self.viewer.title() {
            *title = self.viewer.title();
            window.set_title(title);
        }
        match drawn {
            Ok(delay) => {
                self.has_drawn = true;
                delay
            }
            Err(Missed::Hidden) => RETRY,
            Err(Missed::Lost) => {
                let window = Arc::clone(window);
                self.open_graphics(event_loop, window);
                RETRY
            }
        }
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: anyhow::Error) {
        // A browser's event loop never returns to report it.
        if !IS_DESKTOP {
            terminal::tell(format_args!("error: {error}"));
        }
        self.failure = Some(error);
        event_loop.exit();
    }
}

impl ApplicationHandler<UserEvent> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.shell.is_none() {
            match event_loop.create_window(self.attributes.clone()) {
                Ok(window) => self.open_graphics(event_loop, Arc::new(window)),
                Err(error) => self.fail(event_loop, anyhow::anyhow!("cannot open a window: {error}")),
            }
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, event: UserEvent) {
        let opened = match event {
            UserEvent::GraphicsOpened(opened) => *opened,
            #[cfg(not(target_family = "wasm"))]
            UserEvent::Terminate => return event_loop.exit(),
        };
        self.is_opening = false;
        match opened {
            Ok(graphics) => {
                if self.has_drawn {
                    self.viewer.notices.say("The graphics device was lost, and a new one is open");
                }
                self.graphics = Some(graphics);
                self.shell.iter().for_each(|shell| shell.window.request_redraw());
            }
            // A driver may need a while to come back, and the scene and its edits can wait.
            Err(error) if self.has_drawn => {
                terminal::tell(format_args!("waiting for a graphics device: {error}"));
                event_loop.set_control_flow(ControlFlow::WaitUntil(Instant::now() + 8 * RETRY));
            }
            Err(error) => self.fail(event_loop, error),
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(shell)) = (cause, &self.shell) {
            event_loop.set_control_flow(ControlFlow::Wait);
            shell.window.request_redraw();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(shell) = &mut self.shell else { return };
        let window = Arc::clone(&shell.window);
        if event == WindowEvent::RedrawRequested {
            match self.redraw(event_loop) {
                Duration::ZERO => window.request_redraw(),
                delay => event_loop.set_control_flow(
                    Instant::now().checked_add(delay).map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
                ),
            }
        } else if shell.input.on_window_event(&window, &event).repaint && self.graphics.is_some() {
            window.request_redraw();
        }
        match event {
            WindowEvent::CloseRequested if self.graphics.is_none() => event_loop.exit(),
            WindowEvent::CloseRequested => {
                self.viewer.act(Action::Quit);
                // The question about unsaved edits must be seen.
                if !self.viewer.has_quit {
                    window.set_minimized(false);
                }
            }
            WindowEvent::DroppedFile(path) => self.viewer.act(Action::Open(Origin::File(path))),
            _ => {}
        }
        if self.viewer.has_quit {
            event_loop.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // After Cmd+Q on macOS this is the last callback: `run_app` does not return, and nothing is dropped.
        self.viewer.quit_with_recovery_copy();
        // A surface must not outlive the connection to its display.
        self.graphics = None;
    }
}
