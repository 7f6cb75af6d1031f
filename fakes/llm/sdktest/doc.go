// Package sdktest tests the fake model with the vendors' own Go clients. They
// are slow to compile, so nothing else imports them.
package sdktest
