//! Whole missions and interoperability.
