"""`seusens evaluate`: a fixed battery of decisions, put to each arm and judged section by section."""
