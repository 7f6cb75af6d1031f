package testenv

import (
	"flag"
	"runtime"
	"strconv"
)

// MostlyWaiting doubles the default of go test's -parallel, for a package whose tests spend their time waiting for a target.
// TestMain must call it before the flags are parsed.
func MostlyWaiting() {
	// Ginkgo refuses to run if the flag counts as given, which it would after flag.Set.
	if err := flag.Lookup("test.parallel").Value.Set(strconv.Itoa(2 * runtime.GOMAXPROCS(0))); err != nil {
		panic(err)
	}
}
