# A room that ticks is awake for the whole match, so time is most of its bill.
name: arena
path: /arenas/{room}?player={player}
rooms: 4
players: 8
duration: 30s

joined: {type: welcome}
rejected: {type: error}

# Every tick sends a frame with its number, so Roomscope can count ticks and see stalls.
tickAt: tick
tickRate: 10
frameEveryTick: true

actions:
  - send: {type: move, id: "{id}", dx: "{int -10 10}", dy: "{int -10 10}"}
    rate: 2/s # for each player
reply: {idAt: re} # where the answer repeats the id

# The room closes a socket that has been silent this long. A soak checks that it does.
silenceTimeout: 6s
keepalive: {send: ping, every: 2s}

match: {length: 10m, perDay: 500}
budgets:
  commandMs.p99: "< 250"
  monthlyUsd: "< 50"
