//! The main loop of a worker: it answers requests from standard input until the parent closes that.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::{process, thread};

use super::adapters::{describe, find_adapters};
use super::device::Device;
use super::protocol::{Reply, Request, receive, send};

static IS_BUSY: AtomicBool = AtomicBool::new(false);

pub(super) fn serve() -> io::Result<()> {
    let (sender, requests) = mpsc::channel();
    // If the parent dies while a kernel hangs, the worker aborts. A normal exit would run the driver's exit handlers,
    // which wait for the kernel.
    thread::spawn(move || {
        while let Ok(request) = receive::<Request>(&mut io::stdin().lock()) {
            IS_BUSY.store(true, Ordering::SeqCst);
            let _ = sender.send(request);
        }
        if IS_BUSY.load(Ordering::SeqCst) {
            process::abort();
        }
    });
    let (adapters, mut device) = (find_adapters(), None::<Device>);
    for (request, mut memory) in requests {
        let reply = match (request, &mut device) {
            (Request::List, _) => Ok(Reply::Adapters(adapters.iter().map(describe).collect())),
            (Request::Open(position), device) => Device::open(&adapters[position]).map(|opened| {
                *device = Some(opened);
                Reply::Done
            }),
            (Request::Run(position, source, dispatch), Some(device)) => {
                device.run(position, source, dispatch, &mut memory).map(|()| Reply::Done)
            }
            (Request::Run(..), None) => Err("no adapter is open".into()),
        };
        IS_BUSY.store(false, Ordering::SeqCst);
        send(&mut io::stdout().lock(), &reply.unwrap_or_else(Reply::Failed), &memory)?;
    }
    Ok(())
}
