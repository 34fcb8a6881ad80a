//! The `umbra2d` command: a viewer, and commands that need no window.

mod bake;
mod bench;
mod check;
mod demo;
mod flags;
mod frame;
mod render;
mod softness;
mod terminal;
mod viewer;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// 2D lighting: soft shadows, baked and mixed lights.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    open: viewer::Open,
}

#[derive(Subcommand)]
enum Command {
    Render(render::Render),
    Bake(bake::Bake),
    Check(check::Check),
    Bench(bench::Bench),
}

fn main() -> ExitCode {
    #[cfg(target_family = "wasm")]
    std::panic::set_hook(Box::new(|panic| terminal::tell(panic)));
    let started = web_time::Instant::now();
    let Arguments { command, open } = Arguments::parse();
    let done = match command {
        None => open.run(),
        Some(Command::Render(render)) => render.run(),
        Some(Command::Bake(bake)) => bake.run(),
        Some(Command::Check(check)) => check.run(),
        Some(Command::Bench(bench)) => bench.run(started),
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::tell(format_args!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}
