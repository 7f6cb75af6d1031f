package agent

import "testing"

func TestOnlyWordsOfFailureAreAComplaint(t *testing.T) {
	for said, want := range map[string]bool{
		"Done.":                        false,
		"Finished with no errors.":     false,
		"The first half of the answer": false,
		"Used 4000 tokens":             false,
		"API Error: overloaded":        true,
		"⚠ " + providerMessage:         true,
		"HTTP 400":                     true,
		"请求失败":                         true,
		"Something went wrong, with no error code.": true,
	} {
		if got := countFailureWords(said) > 0; got != want {
			t.Errorf("%q: a complaint is %v, want %v", said, got, want)
		}
	}
}
