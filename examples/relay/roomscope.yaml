# A relay stores nothing and sleeps between messages, so incoming messages are most of its bill.
name: relay
path: /relay/{room}
rooms: 3
players: 4
duration: 30s

# Nothing comes back to the sender. Roomscope follows each {stamp} to the other players instead,
# and reports the delay, what went missing and what reached another room.
relay: true
actions:
  - send: {type: cursor, x: "{float 0 1}", y: "{float 0 1}", stamp: "{stamp}"}
    rate: 5/s # for each player

match: {length: 15m, perDay: 1000}
