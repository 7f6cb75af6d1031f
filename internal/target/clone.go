package target

import "strconv"

// Clone is the section of the workspace suite: a program that is run once for each clone.
type Clone struct {
	Program `yaml:",inline"`
	// Metadata names the files that the target itself writes into a checkout. Only these take {{pid}}.
	Metadata []string `yaml:"metadata"`
}

// MetadataFor returns the names in Metadata as the process with that id would write them.
func (c *Clone) MetadataFor(pid int) []string {
	names := make([]string, len(c.Metadata))
	for i, name := range c.Metadata {
		names[i], _ = expand(name, Values{"pid": strconv.Itoa(pid)}) // Load has checked them
	}
	return names
}

func (c *Clone) validateMetadata(at place) error {
	for i, name := range c.Metadata {
		if _, err := expand(name, Values{"pid": ""}); err != nil {
			return at.item(i).errorf("%w", err)
		}
		if !isBelow(name) {
			return at.item(i).errorf("the metadata name %.80q must stay inside the checkout; write a relative path such as .my-agent.json", name)
		}
	}
	return nil
}
