//! Readers and writers for sigdet's tables, recordings and annotations
