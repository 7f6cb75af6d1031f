package fault

// Faults of the headless and terminal fronts.
var (
	ExitZero      = define("exit-zero", "A headless run that fails does not exit with 0.")
	IgnoreStop    = define("ignore-stop", "SIGINT in a headless run, or Escape in the terminal, stops the turn.")
	RawCommand    = define("raw-command", "A question in the terminal spells out the control characters of a command.")
	FirstLineOnly = define("first-line-only", "A question in the terminal shows every line of a command.")
)
