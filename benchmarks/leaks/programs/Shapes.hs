-- A server of 60,000 requests, whose memory takes the shape that its argument names.
import Control.Monad (foldM)
import Data.Array.IO (IOUArray, getBounds, newArray)
import Data.List (foldl')
import qualified Data.Map.Strict as Map
import System.Environment (getArgs)

data Server = Server {sessions :: !(Map.Map Int Int), replies :: ![Int], total :: Int, buffer :: !(IOUArray Int Int)}

requests :: Int
requests = 60000

work :: Int -> Int
work n = foldl' (\h i -> (h * 31 + i) `mod` 1000003) n [1 .. 150]

open, close :: Int -> Server -> Server
open key server = server {sessions = Map.insert key key (sessions server)}
close _ server = server {sessions = Map.deleteMin (sessions server)}

openMany :: Int -> Int -> Server -> Server
openMany from count server = foldl' (flip open) server [from .. from + count - 1]

reply :: Bool -> Int -> Server -> Server
reply flush n server = server {replies = if flush then [] else foldl' (flip (:)) (replies server) [n .. n + 9]}

step :: String -> Int -> Int -> Server -> Server
step shape n h = case shape of
  "steady" -> open n
  "large-base" -> open n
  "spike" -> open n . reply (n < 9000 || n > 18000) n . reply (n < 9000 || n > 18000) n
  "under-sawtooth" -> open n . reply (n `mod` 7000 == 0) n
  "steps" | n `mod` 9000 == 4500 -> openMany n 6000
  "late" | n > 36000 -> open n
  "after-warm-up" | n < 9000 || n `mod` 6 == 0 -> open n
  "thunks" -> \server@Server {total = before} -> server {total = before + h}
  "fills-once" | n < 18000 -> open n
  "bounded" -> open (h `mod` 9000)
  "sawtooth" -> reply (n `mod` 7000 == 0) n
  "one-jump" | n == 39000 -> openMany n 20000
  "waves" -> if even (n `div` 7500) then open n else close n
  "wandering" -> if even (work (n `div` 300) `div` 7) then open n else close n
  "shrinking" | n `mod` 4 > 0 -> close n
  _ -> id

serve :: String -> Server -> Int -> IO Server
serve shape server n = do
  (_, capacity) <- getBounds (buffer server)
  grown <- if shape == "doubling" && 10 * n > capacity then newArray (0, 2 * capacity) 0 else pure (buffer server)
  let h = work n
  pure $! h `seq` step shape n h server {buffer = grown}

main :: IO ()
main = do
  [shape] <- getArgs
  let atStart = maybe 100 id (lookup shape [("large-base", 150000), ("shrinking", 60000), ("wandering", 20000)])
  empty <- Server Map.empty [] 0 <$> newArray (0, 16) 0
  server <- foldM (serve shape) (openMany (-atStart) atStart empty) [1 .. requests]
  print (total server, Map.size (sessions server), length (replies server))
