//! Audio, arrays, data set manifests and model files for sonodict.
