//! Figures and self-contained HTML pages for sigdet
