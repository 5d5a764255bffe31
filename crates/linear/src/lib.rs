//! L-BFGS, logistic regression, SVM, Gaussian mixtures and scores.
