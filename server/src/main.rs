use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match pith::Cli::main() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("pith: {}", service::in_one_line(&*error));
            // As for a bad flag.
            if error.is::<pith::BadSettings>() { ExitCode::from(2) } else { ExitCode::FAILURE }
        }
    }
}
