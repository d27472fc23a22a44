//! Detection statistics: tails, textbook detectors, ROC curves, bounds and thresholds
