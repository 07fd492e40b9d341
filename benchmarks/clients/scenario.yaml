name: feed
protocol: websocket
path: /rooms/feed
rooms: 20
players: 100
duration: 5m
joinRate: 2000/s
compression: false
joined: {t: welcome}
rejected: {t: error}
tickAt: tick
