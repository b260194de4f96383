// The switches in mutated Rust. Loki appends this as a module to each mutated file, after a constant named FOLDER.
// It must compile in every edition, in a `no_std` crate and without `unsafe`.
extern crate std as host;
use self::host::borrow::Cow;
use self::host::cell::RefCell;
use self::host::cmp::Ordering;
use self::host::io::Write;
use self::host::ops::Deref;
use self::host::prelude::v1::*;
use self::host::{env, format, fs, process, thread, thread_local};

const EXIT: &str = "std::process::exit(101)";
const FIRST_LOGGED_VISITS: u64 = 1 << 16;

/// What one thread knows. The test harness runs each test in a thread of its own, which has the test's name.
struct Switches {
    /// By id, whether each switch that the thread has reached is on.
    reached: Vec<Option<bool>>,
    visits: u64,
    has_logged_constant: Vec<usize>,
}

thread_local!(static SWITCHES: RefCell<Switches> =
    RefCell::new(Switches { reached: Vec::new(), visits: 0, has_logged_constant: Vec::new() }));

/// Gives `false` while the thread ends, and for a switch in an allocator that this module has called.
fn with_switches<F: FnOnce(&mut Switches) -> bool>(action: F) -> bool {
    let answer = SWITCHES.try_with(|cell| cell.try_borrow_mut().map(|mut switches| action(&mut switches)));
    answer.map(|inner| inner.unwrap_or(false)).unwrap_or(false)
}

fn file(name: &str) -> String {
    format!("{}/{}", env::var("LOKI_MUTANTS").unwrap_or(FOLDER.to_string()), name)
}

fn log(event: &str, id: usize, detail: &str) {
    let line = format!("{}\t{}\t{}\n", event, id, detail);
    let log = fs::OpenOptions::new().create(true).append(true).open(file("log"));
    log.and_then(|mut log| log.write_all(line.as_bytes())).expect("Loki's switch cannot write its log");
}

fn reach(id: usize) -> bool {
    log("ran", id, thread::current().name().unwrap_or(""));
    let start = format!("{}\t", id);
    let on = fs::read_to_string(file("on")).expect("Loki's switch cannot read its setting");
    on.lines().any(|line| line.starts_with(&start))
}

fn end_if_endless(visits: u64) {
    log("visits", 0, &format!("{} {}", visits, thread::current().name().unwrap_or("")));
    let most = env::var("LOKI_MOST_VISITS").ok().and_then(|text| text.parse::<u64>().ok());
    if most.map_or(false, |most| visits > most) {
        process::exit(101);
    }
}

pub(super) fn is_on(id: usize) -> bool {
    with_switches(|switches| {
        switches.visits += 1;
        if switches.visits >= FIRST_LOGGED_VISITS && switches.visits.is_power_of_two() {
            end_if_endless(switches.visits);
        }
        if switches.reached.len() <= id {
            switches.reached.resize(id + 1, None);
        }
        *switches.reached[id].get_or_insert_with(|| reach(id))
    })
}

/// Whether the switch is on, and so `constant` stands in for a value.
pub(super) fn gives(id: usize, constant: &str) -> bool {
    is_on(id)
        && with_switches(|switches| {
            if !switches.has_logged_constant.contains(&id) {
                switches.has_logged_constant.push(id);
                log("constant", id, constant);
            }
            true
        })
}

pub(super) fn same<T>(value: T) -> T {
    value
}

pub(super) fn negate(id: usize, answer: bool) -> bool {
    answer != is_on(id)
}

/// For a value that nothing can stand in for. It shows only that the line runs. A test might expect a panic.
pub(super) fn exit<T>(id: usize, value: T) -> T {
    if gives(id, EXIT) {
        process::exit(101);
    }
    value
}

/// Another value than the real one, and how it is written.
type Other<T> = Option<(T, &'static str)>;

/// `choose` is always `|value| value.other()`. It is written at the switch, as only there the type is known.
pub(super) fn constant<T, F: FnOnce(&IfKnown<T>) -> Other<T>>(id: usize, value: T, choose: F) -> T {
    if !is_on(id) {
        return value;
    }
    let real = IfKnown(IfDefault(Otherwise(value)));
    match choose(&real) {
        Some((other, written)) => {
            let _ = gives(id, written);
            other
        }
        None => exit(id, ((real.0).0).0),
    }
}

// The compiler follows `Deref` to the first of these three whose `other` applies to the type.
pub(super) struct IfKnown<T>(IfDefault<T>);
pub(super) struct IfDefault<T>(Otherwise<T>);
pub(super) struct Otherwise<T>(T);

impl<T> Deref for IfKnown<T> {
    type Target = IfDefault<T>;
    fn deref(&self) -> &IfDefault<T> {
        &self.0
    }
}

impl<T> Deref for IfDefault<T> {
    type Target = Otherwise<T>;
    fn deref(&self) -> &Otherwise<T> {
        &self.0
    }
}

impl<T: Known> IfKnown<T> {
    pub(super) fn other(&self) -> Other<T> {
        Known::other_than(&((self.0).0).0)
    }
}

impl<T: Default + PartialEq> IfDefault<T> {
    pub(super) fn other(&self) -> Other<T> {
        Some((T::default(), "Default::default()")).filter(|other| other.0 != (self.0).0)
    }
}

impl<T> Otherwise<T> {
    pub(super) fn other(&self) -> Other<T> {
        None
    }
}

pub(super) trait Known: Sized {
    fn other_than(real: &Self) -> Other<Self>;
}

macro_rules! known {
    ($($kind:ty),* => |$real:ident| $other:expr) => {
        $(impl Known for $kind {
            fn other_than($real: &Self) -> Other<Self> {
                $other
            }
        })*
    };
}

// A 1 often stands for any positive number.
known!(u16, u32, u64, u128, usize, i16, i32, i64, i128, isize
    => |real| Some(if *real == 1 || *real == 7919 { (0, "0") } else { (7919, "7919") }));
known!(u8, i8 => |real| Some(if *real == 1 || *real == 79 { (0, "0") } else { (79, "79") }));
known!(f32, f64 => |real| Some(if *real == 7919.0 { (0.0, "0.0") } else { (7919.0, "7919.0") }));
known!(bool => |real| Some((!*real, "!(…)")));
known!(char => |real| Some(if *real == '~' { ('m', "'m'") } else { ('~', "'~'") }));
known!(&str, String, Cow<'_, str> => |_real| Some(("mutant".into(), "\"mutant\"")));
known!(Ordering => |real| Some(if *real == Ordering::Less { (Ordering::Greater, "Greater") } else { (Ordering::Less, "Less") }));
known!(() => |_real| None);

impl<T> Known for Option<T> {
    fn other_than(real: &Self) -> Other<Self> {
        real.as_ref().map(|_| (None, "None"))
    }
}

impl<T> Known for Vec<T> {
    fn other_than(real: &Self) -> Other<Self> {
        real.first().map(|_| (Vec::new(), "vec![]"))
    }
}

impl<T> Known for &[T] {
    fn other_than(real: &Self) -> Other<Self> {
        real.first().map(|_| (&real[..0], "&[]"))
    }
}

impl<T: Known, E> Known for Result<T, E> {
    fn other_than(real: &Self) -> Other<Self> {
        real.as_ref().ok().and_then(T::other_than).map(|(other, written)| (Ok(other), written))
    }
}

// A procedural macro runs in the compiler. This makes Cargo compile its users again when the switches are set anew.
#[cfg(proc_macro)]
const SETTING: &[u8] = include_bytes!("FOLDER/on");
