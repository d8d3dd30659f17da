from chatsite.command import main

if __name__ == "__main__":
    main()
