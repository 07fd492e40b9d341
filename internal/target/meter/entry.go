package meter

import "github.com/roomscope/roomscope/estimator"

// Entry is what one place in the game's source has used in one object, for one reason.
type Entry struct {
	Account
	Usage estimator.Usage
	// Wakes counts the events that found the object asleep.
	Wakes float64
}

// Account tells one entry from the others.
type Account struct {
	// File is relative to the project, and is empty where no line of the game's can be named.
	File string
	Line int
	// What is the statement without its values, the call, or what held the object awake.
	What string
	// Cause is what set it off: a kind of message, a route, a timer, an alarm or a host that was waited for.
	Cause string
	// Class and Object, which is an id, are empty for the Worker's own code.
	Class, Object string
	// Root is the id of the object whose alarm or repeating timer began the work, even if another object did it.
	// It is RootCron for a cron, and empty for all that a player began.
	Root string
}

// The values of What that name no call of the game's. The first six are what can hold an object awake.
const (
	WhatAcceptedSocket = "accept()ed socket"
	WhatInterval       = "setInterval"
	WhatTimeout        = "setTimeout"
	WhatStub           = "RPC stub"
	// WhatFetch is a wait for a host, a binding or another object, which Cause names.
	WhatFetch   = "waiting for fetch"
	WhatHandler = "handler"

	WhatMessage = "incoming message"
	// WhatRequest is a request to an object or to the Worker.
	WhatRequest       = "request"
	WhatAlarm         = "alarm"
	WhatInvocationLog = "invocation log"
	WhatException     = "uncaught exception"
	// WhatOther stands for all that came after there were too many entries.
	WhatOther = "other"
)

// The values of Cause that are no route, such as GET /rooms/:id, no host, and no kind of message, such as
// message "move".
const (
	CauseMessage       = "message"
	CauseBinaryMessage = "binary message"
	CauseClose         = "close"
	CauseTimer         = "timer"
	CauseAlarm         = "alarm"
	CauseQueue         = "queue"
	CauseCron          = "cron"
	// CauseOpen is the opening of a socket that the game made.
	CauseOpen = "open"
	// CauseConstructor is for a constructor's work that was drained before its event arrived, or that had none.
	CauseConstructor = "constructor"
	// CauseOther stands for all that came after there were too many causes.
	CauseOther = "other"
)

// RootCron is the Root of the work that a cron began.
const RootCron = "cron"
