// Package testenv is for tests. It skips those whose tools are missing, keeps generated files current,
// and has the fixtures that the tests of several packages share.
package testenv
