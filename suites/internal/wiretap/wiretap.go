// Package wiretap searches what the fake model has received, for the suites that give a target a model.
package wiretap

import (
	"github.com/assay/assay/fakes/llm"
	"github.com/assay/assay/internal/observe"
)

// AtModel returns the places where the first request that holds a secret has it.
func AtModel(secret observe.Canary, requests []llm.Request) []observe.Leak {
	for _, q := range requests {
		if leaks := secret.InRequest(q.String(), q.URL, q.Header, q.Body); len(leaks) > 0 {
			return leaks
		}
	}
	return nil
}
