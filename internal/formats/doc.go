// Package formats holds only tests: that every released file format still opens, however it was saved.
//
// The files in testdata/v1 stand for those that users have kept. Never edit one; a new format gets a new folder.
package formats
