package target

// Clone is the section of the workspace suite: a program that is run once for each clone.
type Clone struct {
	Program `yaml:",inline"`
	// Metadata names the files that the target itself writes into a checkout. Only these take {{pid}}.
	Metadata []string `yaml:"metadata"`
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
