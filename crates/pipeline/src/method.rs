use sigdet_core::named;

named! {
    /// A kind of detector.
    Method {
        /// Whichever of the suitable methods does best on held-out data.
        Auto = "auto",
        /// A small convolutional network on time-frequency frames, for recordings.
        Network = "network",
        /// Log energies pooled over time-frequency cells, for real backgrounds.
        Pooled = "pooled",
        /// A low-rank quadratic form after whitening, for weak signals in Gaussian noise.
        Eigen = "eigen",
        /// A filter matched to the known signal, or else to the mean of the examples.
        Matched = "matched",
        /// The sum of the squares of a window's values.
        Energy = "energy",
        /// A Gaussian-kernel support vector machine on the values as given.
        Svm = "svm",
        /// The known signal's likelihood ratio, plus a learned one for the rest.
        Semiparam = "semiparam",
        /// Amehraye and Fillatre's fusion with one bit from an SVM.
        SemiparamHard = "semiparam-hard",
        /// Richard and Lengellé's detector on Voronoi cells.
        Wigner = "wigner",
        /// The same at full resolution.
        WignerFull = "wigner-full",
    }
}
