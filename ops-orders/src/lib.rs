//! Scenarios, operations orders and the platform catalogue.
