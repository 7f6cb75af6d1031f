//go:build race

package stage

// RaceOptions is GORACE for the copies of a binary that has the race detector. Nobody reads what a
// worker or the reference prints, so a race must end them to be seen.
const RaceOptions = "halt_on_error=1 atexit_sleep_ms=0"
