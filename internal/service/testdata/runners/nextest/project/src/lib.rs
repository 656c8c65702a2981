use std::hash::{BuildHasher, RandomState};
use std::io::Read;
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

fn mode(name: &str) -> bool {
    std::env::var("SHOP").unwrap_or_else(|_| "pass".into()) == name
}

fn random(below: u64) -> u64 {
    RandomState::new().hash_one(0) % below
}

pub fn total(items: &[&str]) -> u32 {
    items.iter().map(|&item| if item == "tea" { 450 } else { 1200 }).sum()
}

pub fn discounted(amount: u32, percent: u32) -> u32 {
    amount - amount * percent / 100
}

/// Asks a bank on loopback that never answers.
pub(crate) fn ask_bank(verb: &str) -> Result<(), String> {
    for _ in 0..=random(4) {
        eprintln!("{verb}: waiting for a connection, {} in use", 2 + random(14));
    }
    if mode("pass") || mode("other-assertion") || (mode("other-function") && verb == "capture") {
        return Ok(());
    }
    let bank = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = bank.local_addr().unwrap();
    if mode("cause") {
        return Err(format!("bank at {address} declined the card"));
    }
    let start = Instant::now();
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(Duration::from_millis(20 + random(50)))).unwrap();
    match stream.read(&mut [0]) {
        Ok(_) => Ok(()),
        Err(_) => Err(format!("bank at {address} did not answer in {:?}", start.elapsed())),
    }
}

mod receipt;

struct StockLock;

impl Drop for StockLock {
    fn drop(&mut self) {
        assert!(!mode("abort"), "stock lock was never released");
        if mode("hang") {
            std::thread::sleep(Duration::from_secs(60));
        }
    }
}

pub fn checkout() -> &'static str {
    let _lock = StockLock;
    let mailer = std::thread::spawn(|| assert!(!mode("second-panic"), "receipt template is missing"));
    let mailed = mailer.join();
    if let Err(cause) = ask_bank("capture") {
        panic!("order could not be placed\n\nCaused by:\n    {cause}");
    }
    receipt::confirm();
    mailed.expect("the receipt was not sent");
    if mode("other-assertion") { "cancelled" } else { "placed" }
}
