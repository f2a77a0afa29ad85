//! Reads the descriptors of compiled objects, and keeps the list of those that are loaded.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

use crate::abi;
use crate::error::{Error, ErrorKind, Result};
use crate::sys::fork::Global;

/// The descriptor of a loaded object. It is only used while that object stays loaded.
#[derive(Clone, Copy)]
pub(crate) struct Module(&'static abi::Module);

/// The descriptor of a kernel in a loaded object.
#[derive(Clone, Copy)]
pub(crate) struct Kernel(&'static abi::Kernel);

/// The descriptor of a variable in a loaded object.
#[derive(Clone, Copy)]
pub(crate) struct Variable(&'static abi::Variable);

// SAFETY: descriptors and the text that they point to never change.
unsafe impl Send for Module {}
// SAFETY: as above.
unsafe impl Send for Kernel {}
// SAFETY: as above.
unsafe impl Sync for Kernel {}
// SAFETY: as above.
unsafe impl Send for Variable {}

static MODULES: Global<Vec<Module>> = Global::new(Vec::new());

/// The loaded objects, oldest first.
pub(crate) fn loaded() -> Vec<Module> {
    MODULES.lock().clone()
}

/// The variable that holds `address`.
pub(crate) fn variable_at(address: usize) -> Option<Variable> {
    let holds = |variable: &Variable| address.wrapping_sub(variable.address().addr()) < variable.size();
    MODULES.lock().iter().flat_map(|module| module.variables()).find(holds)
}

/// # Safety
/// `module` is a descriptor written by kcc, and stays valid until it is unregistered.
#[unsafe(no_mangle)]
unsafe extern "C" fn kcc1_register_module(module: *const abi::Module) {
    // SAFETY: the caller's promise.
    let module = unsafe { Module::new(module) };
    MODULES.lock().push(module);
    if module.is_checked() {
        crate::check::enable();
    }
}

#[unsafe(no_mangle)]
extern "C" fn kcc1_unregister_module(module: *const abi::Module) {
    MODULES.lock().retain(|known| !std::ptr::eq(known.0, module));
    crate::check::forget_variables();
}

impl Module {
    /// # Safety
    /// `module` is a descriptor written by kcc, and the result is not used after its object is unloaded.
    pub(crate) unsafe fn new(module: *const abi::Module) -> Module {
        // SAFETY: the caller's promise.
        Module(unsafe { &*module })
    }

    pub(crate) fn is_checked(self) -> bool {
        self.0.flags & abi::module_flags::CHECKED != 0
    }

    pub(crate) fn kernels(self) -> impl Iterator<Item = Kernel> {
        // SAFETY: the descriptor states the table's length and stride.
        unsafe { table(self.0.kernels, self.0.kernel_count, self.0.kernel_size) }.map(Kernel)
    }

    pub(crate) fn variables(self) -> impl Iterator<Item = Variable> {
        // SAFETY: the descriptor states the table's length and stride.
        unsafe { table(self.0.variables, self.0.variable_count, self.0.variable_size) }.map(Variable)
    }
}

unsafe fn table<T: 'static>(first: *const T, count: u32, stride: u32) -> impl Iterator<Item = &'static T> {
    // SAFETY: the caller promises `count` entries, `stride` bytes apart.
    (0..count as usize).map(move |index| unsafe { &*first.byte_add(index * stride as usize) })
}

impl Kernel {
    /// # Safety
    /// `kernel` is a descriptor written by kcc, and the result is not used after its object is unloaded.
    pub(crate) unsafe fn new(kernel: *const abi::Kernel) -> Kernel {
        // SAFETY: the caller's promise.
        Kernel(unsafe { &*kernel })
    }

    pub(crate) fn module(self) -> Module {
        // SAFETY: a kernel's module is in the same object.
        unsafe { Module::new(self.0.module) }
    }

    pub(crate) fn symbol(self) -> &'static CStr {
        // SAFETY: descriptors hold C strings.
        unsafe { CStr::from_ptr(self.0.name) }
    }

    /// The name for messages.
    pub(crate) fn name(self) -> Cow<'static, str> {
        // SAFETY: descriptors hold C strings.
        unsafe { text(self.0.display_name) }
    }

    pub(crate) fn params(self) -> &'static [abi::Param] {
        match self.0.param_count {
            0 => &[],
            // SAFETY: the descriptor states the table's length.
            count => unsafe { std::slice::from_raw_parts(self.0.params, count as usize) },
        }
    }

    /// Whether this runtime and this CPU can run the kernel.
    pub(crate) fn check_compatible(self) -> Result<()> {
        let module = self.module().0;
        let refuse = |why: std::fmt::Arguments| Err(Error::new(ErrorKind::IncompatibleObject, why));
        if module.magic != abi::MAGIC {
            return refuse(format_args!("cannot launch something that is not a kernel compiled by kcc"));
        }
        if module.version > abi::VERSION {
            return refuse(format_args!(
                "cannot launch {}: its object has ABI version {}, and this runtime knows only {}; link a newer runtime",
                self.name(),
                module.version,
                abi::VERSION
            ));
        }
        let missing = module.cpu_features & !cpu_features();
        if missing != 0 {
            let name = |bit: usize| abi::cpu::NAMES.get(bit).copied().unwrap_or("an unknown feature");
            let names: Vec<_> = (0..64).filter(|bit| missing >> bit & 1 != 0).map(name).collect();
            return refuse(format_args!(
                "cannot launch {}: this CPU lacks {}; compile it again here, or with an older --cpu",
                self.name(),
                names.join(", ")
            ));
        }
        Ok(())
    }
}

impl std::ops::Deref for Kernel {
    type Target = abi::Kernel;

    fn deref(&self) -> &abi::Kernel {
        self.0
    }
}

impl Variable {
    pub(crate) fn symbol(self) -> &'static CStr {
        // SAFETY: descriptors hold C strings.
        unsafe { CStr::from_ptr(self.0.name) }
    }

    pub(crate) fn address(self) -> *mut u8 {
        self.0.address
    }

    pub(crate) fn size(self) -> usize {
        self.0.size as usize
    }
}

/// # Safety
/// `pointer` is null or a C string that outlives the result.
pub(crate) unsafe fn text<'a>(pointer: *const c_char) -> Cow<'a, str> {
    if pointer.is_null() {
        return "?".into();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy()
}

/// This machine's features, as bits of [`abi::Module::cpu_features`].
fn cpu_features() -> u64 {
    macro_rules! detect {
        ($detected:ident: $($name:tt)*) => { [$(($name, std::arch::$detected!($name))),*] };
    }
    static FEATURES: OnceLock<u64> = OnceLock::new();
    *FEATURES.get_or_init(|| {
        #[cfg(target_arch = "x86_64")]
        let features = detect!(is_x86_feature_detected: "sse3" "ssse3" "sse4.1" "sse4.2" "popcnt" "cmpxchg16b" "avx"
            "avx2" "fma" "bmi1" "bmi2" "lzcnt" "avx512f" "avx512vl" "avx512dq" "avx512bw");
        #[cfg(target_arch = "aarch64")]
        let features = detect!(is_aarch64_feature_detected: "lse");
        let present = abi::cpu::NAMES.iter().map(|&name| features.contains(&(name, true)));
        present.enumerate().map(|(bit, present)| u64::from(present) << bit).sum()
    })
}
