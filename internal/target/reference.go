package target

// IsReference reports whether the source is the built-in reference, the only target that has faults.
func (s Source) IsReference() bool { return s.Preset && s.Label == defaultPreset }
