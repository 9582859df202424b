//! Models of insertion and deletion over evolutionary time.
