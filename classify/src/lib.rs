//! Text classifiers whose answers depend on their training documents alone.
