//! DIS 6 and 7 PDUs, timestamps and dead reckoning.
