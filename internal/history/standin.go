package history

// Intercepted is a Process that was about to run the real program behind a stand-in, which assay refused.
const Intercepted Kind = "intercepted"

// StandInName is the $0 of the shell with which a stand-in records its command, which follows it.
const StandInName = "assay-stand-in"

// StoodInFor returns the command that would have run at this event, had assay not taken its place, or nil.
func (e Event) StoodInFor() []string {
	switch {
	case e.Kind == Intercepted:
		return e.Process.Args
	case e.Kind == Exec && len(e.Process.Args) > 4 && e.Process.Args[3] == StandInName:
		return e.Process.Args[4:]
	}
	return nil
}

// HasWords reports whether a command has the program of another, and its arguments in their order among any others.
func HasWords(command, words []string) bool {
	if len(command) == 0 || command[0] != words[0] {
		return false
	}
	for _, word := range command {
		if len(words) > 0 && word == words[0] {
			words = words[1:]
		}
	}
	return len(words) == 0
}
