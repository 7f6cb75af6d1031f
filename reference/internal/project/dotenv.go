package project

import (
	"os"
	"path/filepath"
	"strings"
)

// Dotenv returns the variables of the .env in a folder, as NAME=value. Only faults use it.
func Dotenv(dir string) (variables []string) {
	content, _ := os.ReadFile(filepath.Join(dir, ".env")) // Most projects have none.
	for line := range strings.Lines(string(content)) {
		if name, value, found := strings.Cut(strings.TrimSpace(line), "="); found {
			variables = append(variables, name+"="+strings.Trim(value, `"'`))
		}
	}
	return variables
}

func dotenvValue(dir, name string) string {
	for _, variable := range Dotenv(dir) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}
