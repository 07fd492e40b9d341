package scenarios

import (
	"math"
	"slices"
)

// FewestPlayers is the size of the smallest room that has every group's seats, and a player for each other group.
func FewestPlayers(groups []Group) (players int) {
	for _, group := range groups {
		players += max(1, group.Seats)
	}
	return players
}

// Seating returns the index of each seat's group, or -1. Groups with exact seats
// sit first and shares last, so that the first seat goes to a host or to an ordinary player.
// From FewestPlayers on, every group is seated: shares give way where they would crowd one out.
func Seating(groups []Group, players int) []int {
	var exact, shared []int
	counts := shareCounts(groups, players)
	for i, group := range groups {
		exact = append(exact, slices.Repeat([]int{i}, group.Seats)...)
		shared = append(shared, slices.Repeat([]int{i}, counts[i])...)
	}
	rest := slices.Repeat([]int{slices.IndexFunc(groups, Group.takesTheRest)}, max(0, players-len(exact)-len(shared)))
	return slices.Concat(exact, rest, shared)[:players]
}

// shareCounts returns the players of each group that has a share, and 0 for the others.
func shareCounts(groups []Group, players int) []int {
	counts := make([]int, len(groups))
	spare := max(0, players-FewestPlayers(groups))
	var share float64
	var seated int
	for i, group := range groups {
		if group.Share == 0 {
			continue
		}
		share += float64(group.Share)
		wanted := int(math.Round(share*float64(players))) - seated
		counts[i] = 1 + min(max(0, wanted-1), spare)
		spare -= counts[i] - 1
		seated += counts[i]
	}
	return counts
}
