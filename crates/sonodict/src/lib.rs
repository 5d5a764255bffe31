//! Learn to tell sounds apart from a few labelled recordings, with a dictionary you can look at.
