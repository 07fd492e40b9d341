# Play it twice, the second time with --var TURN_CLOCK=players, and compare the bills:
# a room that keeps the clock pays for time, and one whose players keep it pays for messages.
name: lockstep
protocol: tickflare
rooms: 3
players: 2 # as many as the queue puts in a match
duration: 30s

tickflare:
  mode: lockstep # players send hashes, and ask for turns if the room has no clock
  secretEnv: JOIN_SECRET # signs the join tokens. Put it in .dev.vars, where the Worker finds it too
  queue: duel # each player waits at /matchmaking/duel to be given a room

actions:
  - send: {order: "{pick march hold attack}", unit: "{int 1 20}"} # one input
    rate: 2/s # for each player

match: {length: 20m, perDay: 500}
