from explorer.ui.topics import Topic

TOPIC = Topic("&Lessons")
