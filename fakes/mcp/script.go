package mcp

import "fmt"

const scriptFormat = 1

// Script describes a server as data. Its keys are those of [Config].
//
//	format: 1
//	page_size: 1
//	tools:
//	  - {name: lookup, result: Found it.}
//	  - {name: deploy, fault: hang}
type Script struct {
	// Format is 1. A script with no tools may leave it out.
	Format    int      `yaml:"format"`
	Tools     []Tool   `yaml:"tools"`
	PageSize  int      `yaml:"page_size"`
	Versions  []string `yaml:"versions"`
	Token     string   `yaml:"token"`
	IgnoreEOF bool     `yaml:"ignore_eof"`
}

// Config returns what the script says. If it has no key for tools, there is one tool, hello.
func (s Script) Config() (Config, error) {
	switch {
	case s.Format == 0 && len(s.Tools) > 0:
		return Config{}, fmt.Errorf("the script needs the line format: %d", scriptFormat)
	case s.Format != 0 && s.Format != scriptFormat:
		return Config{}, fmt.Errorf("the script has format %d, and this assay reads format %d", s.Format, scriptFormat)
	case s.Tools == nil:
		s.Tools = []Tool{{Name: "hello", Description: "Say hello.", Result: "Hello."}}
	}
	return Config{Tools: s.Tools, PageSize: s.PageSize, Versions: s.Versions, Token: s.Token, IgnoreEOF: s.IgnoreEOF}, nil
}
