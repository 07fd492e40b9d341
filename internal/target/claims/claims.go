// Package claims holds the one rule by which a Durable Object belongs to a room.
//
// A room claims the names that the game may know it by: its own, what its set-up captured, and its players' ids and
// addresses. An object is the room's if its id is claimed, or if its name holds a claim as whole words. So "r1" owns
// "match:r1" and not "r12". Case and the marks between words do not matter.
//
// A Registry settles what rooms dispute. A name that several of them claim, such as a region, names none. An object
// that holds the names of several is that of the room whose name has the most words, and on a tie it is nobody's.
package claims

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

const (
	// shortest keeps a captured count or flag from being taken for a room's name.
	shortest = 2
	// longest bounds the work on a name, whose text the game chooses.
	longest = 256
)

// Words splits a name as the rule does.
func Words(name string) []string {
	name = strings.ToLower(name[:min(len(name), longest)])
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Claim is a name, as its words.
type Claim []string

// Owns reports whether the claim names an object.
func (c Claim) Owns(id, name string) bool {
	if len(c) == 1 && c[0] == id {
		return true
	}
	for words := Words(name); len(words) >= len(c); words = words[1:] {
		if slices.Equal(words[:len(c)], c) {
			return true
		}
	}
	return false
}

// Set is one room's claims. It is safe for concurrent use.
type Set struct {
	mutex sync.Mutex
	// claims is nil once the room has left its registry.
	claims map[string]bool
	// registry is nil for a room that has no rivals.
	registry *Registry
}

// Of returns a set with these names.
func Of(names ...string) *Set {
	set := &Set{claims: map[string]bool{}}
	set.Add(names...)
	return set
}

// Add claims more names.
func (s *Set) Add(names ...string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, name := range names {
		claim := strings.Join(Words(name), " ")
		if len(claim) < shortest || s.claims == nil || s.claims[claim] {
			continue
		}
		s.claims[claim] = true
		if s.registry != nil {
			s.registry.claim(claim, s)
		}
	}
}

// List returns the claims so far that no other room shares.
func (s *Set) List() (list []Claim) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for claim := range s.claims {
		if s.registry == nil || s.registry.isSole(claim, s) {
			list = append(list, strings.Fields(claim))
		}
	}
	return list
}

// Owns reports whether an object is the room's.
func (s *Set) Owns(id, name string) bool {
	s.mutex.Lock()
	registry := s.registry
	s.mutex.Unlock()
	if registry != nil {
		return registry.owner(id, name) == s
	}
	return slices.ContainsFunc(s.List(), func(claim Claim) bool { return claim.Owns(id, name) })
}
