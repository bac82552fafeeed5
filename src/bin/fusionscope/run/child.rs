//! Waits for the user's program, and ends as it did. Signals are for the program, so that we outlive it.

pub use self::system::{end_like, wait};

#[cfg(unix)]
mod system {
    use std::io;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{self, Child, ExitStatus};
    use std::sync::Arc;

    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use signal_hook::iterator::SignalsInfo;
    use signal_hook::iterator::exfiltrator::WithOrigin;
    use signal_hook::low_level::siginfo::Cause;

    /// What people and job schedulers send to end a program, or to warn it.
    const PASSED_ON: [i32; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

    /// The handlers come after the child has started, so that it inherits what is ignored, as under `nohup`.
    pub fn wait(child: &mut Child) -> io::Result<ExitStatus> {
        let mut signals = SignalsInfo::<WithOrigin>::new(PASSED_ON.into_iter().chain([SIGCHLD]))?;
        loop {
            if let Some(status) = child.try_wait()? {
                for signal in PASSED_ON {
                    signal_hook::flag::register_conditional_default(signal, Arc::new(true.into()))?;
                }
                return Ok(status);
            }
            for origin in signals.wait() {
                // The terminal sends these to the child too, and a second Ctrl+C would interrupt its clean-up.
                let is_from_key =
                    matches!(origin.signal, SIGINT | SIGQUIT) && !matches!(origin.cause, Cause::Sent(_));
                if PASSED_ON.contains(&origin.signal)
                    && !is_from_key
                    && let Some(signal) = Signal::from_named_raw(origin.signal)
                {
                    let _ = kill_process(Pid::from_child(child), signal);
                }
            }
        }
    }

    /// A shell leaves its loop only if the command dies of Ctrl+C itself. A crash is passed on as the shell's number
    /// for it, since our own core file would take the place of the program's.
    pub fn end_like(status: ExitStatus) -> ! {
        if let Some(signal @ (SIGHUP | SIGINT | SIGKILL | SIGTERM)) = status.signal() {
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
        process::exit(status.code().unwrap_or(128 + status.signal().unwrap_or(0)))
    }
}

#[cfg(not(unix))]
mod system {
    use std::io;
    use std::process::{self, Child, ExitStatus};

    pub fn wait(child: &mut Child) -> io::Result<ExitStatus> {
        child.wait()
    }

    pub fn end_like(status: ExitStatus) -> ! {
        process::exit(status.code().unwrap_or(1))
    }
}
