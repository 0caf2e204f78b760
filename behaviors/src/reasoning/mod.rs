//! General reasoning. Nothing in here knows what a helicopter is.

pub mod agent;
pub mod conflict;
pub mod deliberation;
pub mod learning;
pub mod perception;
pub mod planning;
pub mod strain;
pub mod teamwork;
