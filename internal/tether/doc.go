// Package tether starts child processes that die with this one, even after kill -9.
//
// Linux kills such a child when the thread that started it ends. So the goroutine that calls Start must lock its
// thread, and keep it for as long as the child lives.
package tether
