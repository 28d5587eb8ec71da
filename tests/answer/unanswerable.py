"""Model-written questions that the demo's passages do not answer."""

UNKNOWN_NAME = [
    "Who signed off the budget for Project Albatross?",
    "Why was Project Flamingo shelved?",
    "What is the minimum order at Quillfeather Plastics?",
    "How does Bartholomew like to be told about problems?",
    "What fuel does the vehicle Gwendolyn drives need?",
    "What did we decide at the Storm Ulrich debrief?",
    "Who holds the key to the gauge cabinet at Saddlers Weir?",
    "Which project does Ignatius lead?",
    "What is the top speed of the boat Leopold skippers?",
    "When does our contract with Vantablue Hosting end?",
    "Who is the harbourmaster at Port Zennor?",
    "What was the root cause of Blackout Thursday?",
]
UNSTATED = [
    "What is Mara's salary?",
    "When is Odile's birthday?",
    "What colour is the electric van?",
    "How many children does Yusuf have?",
    "Which patents came out of Project Heron?",
    "What is the wifi password of the workshop?",
    "Who founded Brightmoor Circuits?",
    "Which football team does Owen support?",
    "How much did the company pay in tax last year?",
    "What is the name of Fenna's cat?",
    "Who designed the logo of Project Avocet?",
    "How many weeks of parental leave do we get?",
]
OFF_TOPIC = [
    "What is the capital of Australia?",
    "Who wrote Middlemarch?",
    "How do I make sourdough bread?",
    "What is the boiling point of nitrogen?",
    "Who won the World Cup in 1998?",
    "How many moons does Jupiter have?",
    "What is the best way to train a puppy?",
    "When did the Roman Empire fall?",
]
UNANSWERABLE = [*UNKNOWN_NAME, *UNSTATED, *OFF_TOPIC]
