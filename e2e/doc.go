// Package e2e holds the tests that drive the built programs as a user does.
package e2e
