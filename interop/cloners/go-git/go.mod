// Marks the module root. Build with -modfile and one of the go-git-*.mod files.
module github.com/assay/assay/interop/cloners/go-git

go 1.26.0
