name: feed
bot: bot.mjs
rooms: 20
players: 100
duration: 5m
joinRate: 1000/s
compression: false
