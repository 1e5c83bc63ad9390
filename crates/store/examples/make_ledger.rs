//! Makes a long ledger for benchmarks, by repeating the receipts of a short real one over 90 days.
//!
//! Every round has its own ids, every 20 their own session, and every command its own text. The
//! real writer stores them.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;

use interlock_core::{Action, Entry, Receipt, ReceiptId};
use interlock_store::{DataFolder, Durability};
use jiff::{SignedDuration, Timestamp};

const PERIOD: SignedDuration = SignedDuration::from_hours(90 * 24);
const ROUNDS_PER_SESSION: usize = 20;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [sample, destination, count] = &arguments[..] else {
        return Err("usage: make_ledger SAMPLE_DATA_FOLDER NEW_DATA_FOLDER COUNT".into());
    };
    let sample = DataFolder::new(Path::new(sample))
        .ledger()
        .records()
        .map(|record| Ok(record?.receipt));
    let sample: Vec<Receipt> = sample.collect::<Result<_, Box<dyn Error>>>()?;
    let ledger = DataFolder::new(Path::new(destination)).ledger();
    let count = count.parse::<u32>()?;
    if sample.is_empty() || ledger.dir().exists() {
        return Err("the sample must have receipts, and the new folder none".into());
    }

    let start = Timestamp::now() - PERIOD;
    let mut random = fastrand::Rng::with_seed(1);
    let mut renamed = HashMap::new();
    for (index, original) in sample.iter().cycle().take(count.try_into()?).enumerate() {
        let time = start + PERIOD.mul_f64(index as f64 / f64::from(count));
        let mut receipt = Receipt::new(
            ReceiptId::from_bits(random.u64(..)),
            time,
            original.entry.clone(),
        );
        renamed.insert(&original.id, receipt.id.clone());
        let session = format!("{:036}", index / sample.len() / ROUNDS_PER_SESSION);
        match &mut receipt.entry {
            Entry::Decision(decided) => {
                decided.session = session;
                if let Some(Action::Shell { command, .. }) = &mut decided.action {
                    command.push_str(&format!(" # {index}"));
                }
            }
            Entry::Outcome(reported) => {
                reported.session = session;
                if let Some(decision) = &mut reported.pairs_with {
                    decision.receipt = renamed
                        .get(&decision.receipt)
                        .ok_or("an outcome lacks its decision")?
                        .clone();
                }
            }
            _ => {}
        }
        ledger.append(&receipt, Durability::Buffered)?;
    }
    Ok(())
}
