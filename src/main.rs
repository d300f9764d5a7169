//! The `mojiscope` command.

fn main() -> std::process::ExitCode {
    mojiscope::run_command_line()
}
