//! Anonymous memory straight from the kernel.

use std::ops::Range;
use std::ptr::NonNull;

/// Zeroed pages that take up no memory until they are touched.
pub(crate) struct Mapping {
    start: NonNull<u8>,
    size: usize,
}

// SAFETY: a mapping is plain memory, and hands out only raw pointers.
unsafe impl Send for Mapping {}
// SAFETY: a shared mapping hands out only raw pointers, and its fields never change.
unsafe impl Sync for Mapping {}

impl Mapping {
    /// For memory that is mostly never touched, where huge pages would be wasted.
    pub(crate) fn sparse(size: usize) -> Option<Mapping> {
        let mapping = Mapping::new(size)?;
        mapping.advise(0..size, libc::MADV_NOHUGEPAGE);
        Some(mapping)
    }

    /// The caller decides whether the machine has that much memory. The system is not asked to
    /// promise it, since it would also count padding and rounding that are never touched.
    pub(crate) fn new(size: usize) -> Option<Mapping> {
        let (access, flags) = (
            libc::PROT_READ | libc::PROT_WRITE,
            libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE,
        );
        // SAFETY: a new anonymous mapping at an address of the kernel's choice disturbs nothing.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), size, access, flags, -1, 0) };
        NonNull::new(start.cast())
            .filter(|_| start != libc::MAP_FAILED)
            .map(|start| Mapping { start, size })
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// Makes the first `size` bytes fault when touched.
    pub(crate) fn guard(&self, size: usize) {
        // SAFETY: the pages are ours, and nothing refers to them yet.
        unsafe { libc::mprotect(self.start().cast(), size.min(self.size), libc::PROT_NONE) };
    }

    /// Sets the access to `bytes`, which starts at a page.
    ///
    /// # Safety
    /// Nothing goes on using those pages in a way that `access` forbids.
    pub(crate) unsafe fn protect(&self, bytes: Range<usize>, access: i32) -> std::io::Result<()> {
        debug_assert!(bytes.end <= self.size);
        // SAFETY: the pages are ours, and the caller promises the rest.
        match unsafe { libc::mprotect(self.start().add(bytes.start).cast(), bytes.len(), access) } {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        }
    }

    /// Asks for huge pages for `bytes`, which starts at a page.
    pub(crate) fn prefer_huge_pages(&self, bytes: Range<usize>) {
        self.advise(bytes, libc::MADV_HUGEPAGE);
    }

    /// Gives the memory back to the system, but keeps the addresses. They read as zeros afterwards.
    pub(crate) fn discard(&self) {
        self.discard_within(0..self.size);
    }

    /// Gives back the pages that lie wholly within `bytes`. They read as zeros afterwards.
    pub(crate) fn discard_within(&self, bytes: Range<usize>) {
        // SAFETY: `sysconf` has no preconditions.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let pages = bytes.start.next_multiple_of(page)..bytes.end.min(self.size) / page * page;
        if !pages.is_empty() {
            // SAFETY: the pages are ours, and only raw pointers refer to them.
            unsafe {
                libc::madvise(
                    self.start().add(pages.start).cast(),
                    pages.len(),
                    libc::MADV_DONTNEED,
                )
            };
        }
    }

    fn advise(&self, bytes: Range<usize>, page_size_advice: i32) {
        debug_assert!(bytes.end <= self.size);
        // SAFETY: the pages are ours, and advice about their size leaves their contents alone.
        unsafe {
            libc::madvise(
                self.start().add(bytes.start).cast(),
                bytes.len(),
                page_size_advice,
            )
        };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is exactly the range that was mapped.
        unsafe { libc::munmap(self.start().cast(), self.size) };
    }
}
