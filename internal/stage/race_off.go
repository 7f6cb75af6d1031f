//go:build !race

package stage

// RaceOptions is empty without the race detector.
const RaceOptions = ""
